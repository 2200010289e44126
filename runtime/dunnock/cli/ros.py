"""Run an assistant as a ROS 2 lifecycle node. ROS's own options go last, after --ros-args."""

import argparse
import logging
import os
import sys
from contextlib import ExitStack

from dunnock.cli import linked
from dunnock.errors import DunnockError
from dunnock.links.delivery import Channel
from dunnock.links.link import Link

PASSES_ON = "--ros-args"
_RANGE = "ROS_AUTOMATIC_DISCOVERY_RANGE"
_log = logging.getLogger(__name__)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    linked.add_arguments(parser, listens=True)
    parser.add_argument(
        "--subnet", action="store_true", help="let ROS nodes on other machines find and command it"
    )


def run(arguments: argparse.Namespace) -> int:
    try:
        import rclpy
        from rclpy.signals import SignalHandlerOptions

        from dunnock.links.ros.node import RosNode
    except ImportError as error:
        raise DunnockError(
            f"This needs ROS 2, for Python {sys.version_info[0]}.{sys.version_info[1]}, but "
            f"'{error.name}' cannot be imported. First run: source /opt/ros/jazzy/setup.bash"
        ) from None

    def open_node(link: Link) -> Channel:
        _choose_range(arguments.subnet)
        try:
            # Its own signal handlers would end ROS before the last stop has gone out.
            rclpy.init(args=arguments.passed_on, signal_handler_options=SignalHandlerOptions.NO)
        except RuntimeError as error:
            raise DunnockError(f"ROS cannot start: {error}") from None
        cleanup.callback(rclpy.shutdown)
        return RosNode(link, arguments.listen)

    with ExitStack() as cleanup:
        return linked.run(arguments, open_node)


def _choose_range(is_subnet_asked_for: bool) -> None:
    """ROS's setup script sets SUBNET by itself, so that value shows no choice of the user's."""
    if is_subnet_asked_for:
        os.environ[_RANGE] = "SUBNET"
    elif os.environ.get(_RANGE, "SUBNET") in ("SUBNET", ""):
        os.environ[_RANGE] = "LOCALHOST"
    _log.info("ROS's discovery range is %s.", os.environ[_RANGE])
