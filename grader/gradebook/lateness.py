"""What a late submission loses. Where the download cannot tell, nothing is taken off."""

import re
from datetime import datetime, timedelta, timezone
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

from msgspec import Struct

from grader.errors import UsageError
from grader.records.work import Student

_DAY = timedelta(hours=24)
_DATE_AND_TIME = re.compile(r"\d{4}-\d\d-\d\d[T ]\d\d:\d\d")


class LatePolicy(Struct, frozen=True, omit_defaults=True):
    """A day is 24 hours of elapsed time, counted from the end of the grace period."""

    due: datetime
    zone: str  # the IANA zone in which times are shown
    per_day: float  # the share of the score that each started day costs
    grace: timedelta = timedelta(0)
    extensions: dict[str, datetime] = {}  # due times by student id
    download_zone: str | None = None  # of the download's times, where they state none

    def __post_init__(self) -> None:
        _zone(self.zone)
        if self.download_zone is not None:
            _zone(self.download_zone)
        if any(due.tzinfo is None for due in (self.due, *self.extensions.values())):
            raise UsageError("A due time has no time zone; give it one.")
        if not 0 <= self.per_day <= 1:
            raise UsageError(
                f"A penalty of {self.per_day * 100:g}% a day is out of range; give 0% to 100%."
            )
        if self.grace < timedelta(0):
            raise UsageError("The grace period is negative; give zero or more.")


class Lateness(Struct, frozen=True):
    days: int = 0
    share: float = 0  # of the score that is lost
    remark: str = ""  # for the student
    attention: str = ""  # for the instructor: why lateness could not be told


def lateness(policy: LatePolicy, student: Student) -> Lateness:
    if student.time is None:
        return _without_a_time(student)
    if student.time.tzinfo is not None:
        readings = [student.time]
    elif policy.download_zone is not None:
        readings = _readings(student.time, _zone(policy.download_zone))
    else:
        return _unknown(
            f"The download gives {student.time} without a time zone, and the late policy does "
            "not name the download's zone"
        )

    due = policy.extensions.get(student.id, policy.due)
    days, *others = {_days_late(time, due, policy.grace) for time in readings}
    if others:
        return _unknown(f"The clocks changed around {student.time}, which leaves it ambiguous")
    if days == 0:
        return Lateness()

    share = min(1.0, round(days * policy.per_day, 9))
    submitted, deadline = (
        f"{time.astimezone(_zone(policy.zone)):%Y-%m-%d %H:%M:%S %Z}" for time in (readings[0], due)
    )
    late = "1 day late" if days == 1 else f"{days} days late"
    remark = f"Due {deadline}, submitted {submitted}: {late}, which costs {share * 100:g}%."
    return Lateness(days, share, remark)


def parse_time(text: str, zone: str) -> datetime:
    """The moment that `text` names, on the clocks of `zone` unless it has an offset of its own."""
    clocks = _zone(zone)
    time = _from_iso(" ".join(text.upper().split()))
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


def _from_iso(text: str) -> datetime | None:
    try:
        # A date alone is refused: it could mean either end of the day.
        return datetime.fromisoformat(text) if _DATE_AND_TIME.match(text) else None
    except ValueError:
        return None


def _without_a_time(student: Student) -> Lateness:
    if student.late is None:
        return _unknown("The download gives no submission time")
    if student.late:
        return _unknown("The LMS marks this as late, but the download does not say by how much")
    return Lateness()


def _unknown(reason: str) -> Lateness:
    return Lateness(attention=f"{reason}; no late penalty was applied.")


def _days_late(submitted: datetime, due: datetime, grace: timedelta) -> int:
    # Python subtracts two times of one zone by their clock faces, which a clock change falsifies.
    overdue = submitted.astimezone(timezone.utc) - due.astimezone(timezone.utc) - grace
    return max(0, -(-overdue // _DAY))


def _readings(clock: datetime, zone: ZoneInfo) -> list[datetime]:
    """A clock time under the offsets before and after a change of the clocks; usually equal."""
    offsets = (zone.utcoffset(clock.replace(fold=fold)) or timedelta(0) for fold in (0, 1))
    return [clock.replace(tzinfo=timezone(offset)) for offset in offsets]


def _zone(name: str) -> ZoneInfo:
    try:
        return ZoneInfo(name)
    except (ZoneInfoNotFoundError, ValueError, OSError):
        raise UsageError(
            f"{name!r} is not a known time zone; give an IANA name such as America/New_York."
        ) from None
