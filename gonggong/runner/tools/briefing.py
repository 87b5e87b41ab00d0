"""Keeps track of whether a seat's agent still knows about the bot's tools."""

import asyncio
import logging
from pathlib import Path

from gonggong.protocol.orders import StartEarly, StartRun
from gonggong.runner.tools import skills

logger = logging.getLogger(__name__)


class Briefing:
    def __init__(self) -> None:
        self._wanted = ("", "")  # language and mode
        self._installed = False
        self._session = ""  # the conversation that has the guidance as it is now wanted

    async def follow(self, order: StartRun | StartEarly, skills_folder: Path | None) -> bool:
        """True if the agent must start afresh, which is when it looks for skills."""
        wanted = (order.language, order.skills)
        changed, self._wanted = wanted != self._wanted, wanted
        if changed or order.session != self._session:
            self.forget()
            self._installed = False
            if order.skills == "global" and skills_folder:
                try:
                    await asyncio.to_thread(skills.install, skills_folder, order.language)
                    self._installed = True
                except OSError as error:
                    logger.warning("Skills go into the prompt, since they could not be installed: %s", error)
        return changed and self._installed

    def due(self, session: str) -> str:
        """The guidance, or nothing if that conversation has it."""
        language, mode = self._wanted
        inline = mode != "off" and not self._installed
        return "" if session == self._session else skills.guidance(language, with_catalogue=inline)

    def reached(self, session: str) -> None:
        self._session = session

    def forget(self) -> None:
        self._session = ""
