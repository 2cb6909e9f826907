"""The dates of the end-of-term run. Importing this module does not import Prefect."""

from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Self
from zoneinfo import ZoneInfo, available_timezones

from cronsim import CronSim, CronSimError
from tzlocal import get_localzone_name

from scheme.errors import InputError, Problem
from scheme.settings import Calendar
from store.watch import keep_watch, watched_until
from store.workspace import Workspace

CRON_FIELDS = 5


@dataclass(frozen=True)
class Schedule:
    crons: tuple[str, ...]
    timezone: str

    @classmethod
    def of(cls, calendar: Calendar) -> Self:
        problems = [
            Problem(
                "scheme.toml",
                f"[calendar] schedule has {cron!r}, which is not a cron date",
                'It is minute, hour, day, month and weekday: "0 6 15 7 *" is 06:00 on 15 July.',
            )
            for cron in calendar.schedule
            if not _is_cron(cron)
        ]
        if calendar.timezone and calendar.timezone not in available_timezones():
            cause = f"[calendar] timezone {calendar.timezone!r} is unknown"
            problems.append(Problem("scheme.toml", cause, 'Use a name such as "Asia/Shanghai".'))
        if problems:
            raise InputError(*problems)
        return cls(calendar.schedule, calendar.timezone or get_localzone_name() or "UTC")

    def next_after(self, moment: datetime) -> datetime | None:
        local = moment.astimezone(ZoneInfo(self.timezone))
        return min(filter(None, (next(CronSim(cron, local), None) for cron in self.crons)), default=None)

    def missed_date(self, workspace: Workspace) -> datetime | None:
        """The first date that has passed with no run to answer it. If there is none, that is noted."""
        now = datetime.now(UTC)
        date = self.next_after(watched_until(workspace) or now)
        if date and date <= now:
            return date
        keep_watch(workspace, now)
        return None


def _is_cron(text: str) -> bool:
    try:
        CronSim(text, datetime.now(UTC))
    except CronSimError:
        return False
    return len(text.split()) == CRON_FIELDS
