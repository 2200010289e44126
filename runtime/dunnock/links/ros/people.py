"""REP-155: the transcripts of tracked voices, and people who come and go."""

import logging
import re
from functools import partial
from typing import Any

from hri_msgs.msg import IdsList, LiveSpeech
from std_msgs.msg import String

from dunnock.links.ros.lifecycle import LATCHED, ManagedNode

_ANONYMOUS = "anonymous_speaker"
_MAX_IDS = 64
_ID = re.compile(r"[A-Za-z](?:_?[A-Za-z0-9]){0,63}")
"""What can be part of a topic's name."""
_log = logging.getLogger(__name__)


class People:
    """All of this runs on the executor's thread."""

    def __init__(self, node: ManagedNode, hears_voices: bool) -> None:
        self._node, self._link = node, node.link
        self._voices: dict[str, Any] = {}
        """Subscriptions, the longest unseen first. A transcript can come after its voice left."""
        self._persons: dict[str, Any] = {}
        self._voice_of: dict[str, str] = {}
        self._is_complained_of = False
        node.subscribe(IdsList, "/humans/persons/tracked", self._on_persons)
        if hears_voices:
            node.create_subscription(IdsList, "/humans/voices/tracked", self._on_voices, 10)
            self._listen_to(_ANONYMOUS)  # recognizers may list it only once, before this began

    def _usable(self, message: Any) -> list[str]:
        ids = [name for name in dict.fromkeys(message.ids[:_MAX_IDS]) if _ID.fullmatch(name)]
        if len(ids) < len(message.ids) and not self._is_complained_of:
            self._is_complained_of = True  # the lists come many times a second
            _log.warning("Ignoring tracked ids past the first %d, or unfit for a topic.", _MAX_IDS)
        return ids

    def _listen_to(self, voice: str) -> Any:
        def hear(message: Any) -> None:
            self._link.hear(message.final, self._sender(voice), is_transcript=True)

        return self._node.subscribe(LiveSpeech, f"/humans/voices/{voice}/speech", hear)

    def _sender(self, voice: str) -> str:
        return self._link.sender if voice == _ANONYMOUS else voice

    def _on_voices(self, message: Any) -> None:
        for voice in self._usable(message):
            if voice != _ANONYMOUS:
                self._voices[voice] = self._voices.pop(voice, None) or self._listen_to(voice)
        for voice in list(self._voices)[:-_MAX_IDS]:
            self._node.destroy_subscription(self._voices.pop(voice))

    def _on_persons(self, message: Any) -> None:
        node, present, was_anyone = self._node, self._usable(message), bool(self._persons)
        for person in self._persons.keys() - present:
            node.destroy_subscription(self._persons.pop(person))
            if (voice := self._voice_of.pop(person, "")) in self._voices:
                node.notify(node.setting("departure_intent"), voice)
        for person in present - self._persons.keys():
            topic, note = f"/humans/persons/{person}/voice_id", partial(self._on_voice_id, person)
            self._persons[person] = node.create_subscription(String, topic, note, LATCHED)
        if bool(present) != was_anyone:
            intent = node.setting("arrival_intent" if present else "departure_intent")
            node.notify(intent, self._link.sender)
            self._link.note_presence(bool(present))

    def _on_voice_id(self, person: str, message: Any) -> None:
        self._voice_of[person] = message.data
