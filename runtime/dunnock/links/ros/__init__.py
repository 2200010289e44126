"""The ROS 2 node. It runs on the robot's own rclpy."""
