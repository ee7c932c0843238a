"""What a late submission loses. If we cannot tell how late it is, nothing is taken off."""

import math
import re
from contextlib import suppress
from datetime import datetime, timedelta, timezone
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

from msgspec import Struct

from grader.errors import UsageError
from grader.records.suite import add_up
from grader.records.work import Student

_DAY = timedelta(hours=24)
_DATE_AND_TIME = re.compile(r"\d{4}-\d\d-\d\d[T ]\d\d:\d\d")


class Terms(Struct, frozen=True):
    """What staff have recorded for one student. Each takes the place of the general value."""

    due: datetime | None = None
    time: datetime | None = None  # when they handed in
    days: float | None = None  # how many days late they were
    slip_days: float | None = None


class LatePolicy(Struct, frozen=True, omit_defaults=True):
    """A day is 24 hours of elapsed time, counted from the end of the grace period."""

    due: datetime
    zone: str  # the IANA zone in which times are shown
    per_day: float = 0  # the share of the score that each started day costs
    grace: timedelta = timedelta(0)
    download_zone: str | None = None  # for a download whose times have no zone
    flat: float = 0  # the share that being late at all costs, as well
    slip_days: int = 0  # days that are forgiven

    def __post_init__(self) -> None:
        _zone(self.zone)
        if self.download_zone is not None:
            _zone(self.download_zone)
        for share in (self.per_day, self.flat):
            if not 0 <= share <= 1:
                raise UsageError(f"A penalty of {share * 100:g}% is out of range; give 0% to 100%.")

    def due_for(self, student: Student, terms: Terms) -> datetime:
        """An extension given here, else the LMS's if that is later than the policy's time."""
        return terms.due or max(self.due, student.due or self.due)


class Lateness(Struct, frozen=True):
    days: int = 0
    share: float = 0  # of the score that is lost
    remark: str = ""  # for the student
    attention: str = ""  # for the instructor: why we cannot tell how late it is


def lateness(policy: LatePolicy, student: Student, terms: Terms) -> Lateness:
    due, time = policy.due_for(student, terms), terms.time or student.time
    if terms.days is not None:  # counted from the policy's due time, so an extension comes off
        # By the clock and to the minute, or a change of the clocks would cost a whole day.
        own, usual = (t.astimezone(_zone(policy.zone)).replace(second=0) for t in (due, policy.due))
        extension = max(timedelta(0), own - usual) / _DAY
        return _cost(policy, terms, max(0, math.ceil(terms.days - extension)), "")
    if time is None and student.late is None:
        return _unknown("This work came with no submission time")
    if time is None and student.late:
        return _unknown("The LMS marks this as late, but the download does not say by how much")
    if time is None:
        return Lateness()
    if time.tzinfo is not None:
        readings = [time]
    elif policy.download_zone is not None:
        readings = _readings(time, _zone(policy.download_zone))
    else:
        return _unknown(
            f"The download gives {time} without a time zone, which "
            "`grader late --download-zone` can supply"
        )

    days, *others = {_days_late(reading, due, policy.grace) for reading in readings}
    if others:
        return _unknown(f"The clocks changed around {time}, which leaves it ambiguous")
    if days == 0:
        return Lateness()
    submitted, deadline = (
        f"{time.astimezone(_zone(policy.zone)):%Y-%m-%d %H:%M:%S %Z}" for time in (readings[0], due)
    )
    return _cost(policy, terms, days, f"Due {deadline}, submitted {submitted}: ")


def _cost(policy: LatePolicy, terms: Terms, days: int, when: str) -> Lateness:
    if days == 0:
        return Lateness()
    slip = min(days, int(policy.slip_days if terms.slip_days is None else terms.slip_days))
    share = min(1.0, add_up([policy.flat, (days - slip) * policy.per_day])) if days > slip else 0
    late = f"{days} day{'s' * (days > 1)} late"
    if slip:
        late += f", less {slip} slip day{'s' * (slip > 1)}"
    return Lateness(days, share, f"{when}{late}, which costs {share * 100:g}%.")


def parse_time(text: str, zone: str) -> datetime:
    """The moment that `text` names, on the clocks of `zone` unless it has an offset of its own."""
    clocks = _zone(zone)
    time, iso = None, " ".join(text.upper().split())
    if _DATE_AND_TIME.match(iso):  # a date alone could mean either end of the day
        with suppress(ValueError):
            time = datetime.fromisoformat(iso)
    if time is None:
        raise UsageError(
            f"{text!r} is not a date and time in year-month-day order; "
            "write it like '2030-01-31 23:59'."
        )
    if time.tzinfo is not None:
        return time
    first, second = _readings(time, clocks)
    if first < second:
        raise UsageError(
            f"{text!r} happens twice in {zone}, as the clocks go back; "
            f"write {first.isoformat()} or {second.isoformat()}."
        )
    if first > second:
        raise UsageError(
            f"{text!r} never happens in {zone}, as the clocks go forward; choose another time."
        )
    return first


def _unknown(reason: str) -> Lateness:
    return Lateness(attention=f"{reason}; no late penalty was applied.")


def _days_late(submitted: datetime, due: datetime, grace: timedelta) -> int:
    # Subtracting two times of the same zone would ignore a change of the clocks between them.
    overdue = submitted.astimezone(timezone.utc) - due.astimezone(timezone.utc) - grace
    return max(0, math.ceil(overdue / _DAY))


def _readings(clock: datetime, zone: ZoneInfo) -> list[datetime]:
    """The two moments that a local time may mean. They differ only when the clocks change."""
    offsets = (zone.utcoffset(clock.replace(fold=fold)) or timedelta(0) for fold in (0, 1))
    return [clock.replace(tzinfo=timezone(offset)) for offset in offsets]


def _zone(name: str) -> ZoneInfo:
    try:
        return ZoneInfo(name)
    except (ZoneInfoNotFoundError, ValueError, OSError):
        raise UsageError(
            f"{name!r} is not a known time zone; give an IANA name such as America/New_York."
        ) from None
