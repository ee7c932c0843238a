"""Dates, times and durations, from Python, NumPy or pandas. They are kept to the microsecond."""

import datetime
from dataclasses import dataclass, field
from typing import Any, Literal

from .objects import Difference, Expression, Opaque, PlainObject, Tolerance

_MICROSECOND = datetime.timedelta(microseconds=1)


@dataclass(frozen=True)
class Moment(PlainObject):
    """A date or a time. A date equals its midnight, and an instant is the same in any time zone."""

    tag = 13
    text: str  # ISO 8601
    type_name: Literal["date", "time", "datetime", "Timestamp", "datetime64"] = field(compare=False)
    zone: str | None = field(default=None, compare=False)  # such as Europe/Paris

    @staticmethod
    def converts(kind: type) -> bool:
        return issubclass(kind, datetime.date | datetime.time) or kind.__name__ == "datetime64"

    @classmethod
    def of(cls, value: Any) -> Any:
        if value != value:  # NaT
            return None
        if isinstance(value, datetime.datetime):
            text = datetime.datetime.isoformat(value).removesuffix("T00:00:00")
            name: Any = "Timestamp" if type(value).__name__ == "Timestamp" else "datetime"
            return cls(text, name, getattr(value.tzinfo, "key", None))
        if isinstance(value, datetime.date | datetime.time):
            return cls(value.isoformat(), "date" if isinstance(value, datetime.date) else "time")
        moment = value.astype("datetime64[us]").item()
        if type(moment) is int:
            return Opaque("a date beyond the year 9999")
        return cls(cls.of(moment).text, "datetime64")

    def library(self) -> str | None:
        return {"Timestamp": "pandas", "datetime64": "numpy"}.get(self.type_name)

    def is_valid(self) -> bool:
        return self._parsed() is not None

    def compare(self, returned: Any, tolerance: Tolerance) -> Difference | None:
        if type(returned) is Moment and self._parsed() == returned._parsed():
            return None
        return super().compare(returned, tolerance)

    def expression(self) -> Expression:
        if self.type_name == "datetime64":
            return Expression("np.datetime64", self.text)
        if self.type_name == "Timestamp":
            return Expression("pd.Timestamp", self.text).given(tz=self.zone)
        if self.type_name != "time" and len(self.text) == len("2024-01-31"):
            return Expression(f"datetime.{self.type_name}", *self._parsed().timetuple()[:3])
        moment = Expression(f"datetime.{self.type_name}.fromisoformat", self.text)
        if self.zone is None:
            return moment
        return Expression(".astimezone", moment, Expression("zoneinfo.ZoneInfo", self.zone))

    def _parsed(self) -> Any:
        parser = datetime.time if self.type_name == "time" else datetime.datetime
        return parser.fromisoformat(self.text)


@dataclass(frozen=True)
class Duration(PlainObject):
    tag = 14
    microseconds: int

    @staticmethod
    def converts(kind: type) -> bool:
        return issubclass(kind, datetime.timedelta) or kind.__name__ == "timedelta64"

    @classmethod
    def of(cls, value: Any) -> Any:
        if value != value:  # NaT
            return None
        if not isinstance(value, datetime.timedelta):
            value = value.astype("timedelta64[us]").item()
        return cls(value // _MICROSECOND)

    def is_valid(self) -> bool:
        return abs(self.microseconds) <= datetime.timedelta.max // _MICROSECOND

    def compare(self, returned: Any, tolerance: Tolerance) -> Difference | None:
        # Python rounds a mean to the microsecond, where pandas' nanoseconds are cut off.
        if type(returned) is Duration and abs(self.microseconds - returned.microseconds) <= 1:
            return None
        return super().compare(returned, tolerance)

    def expression(self) -> Expression:
        seconds, microseconds = divmod(self.microseconds, 10**6)
        days, seconds = divmod(seconds, 86_400)
        return Expression("datetime.timedelta").given(
            days=days or None, seconds=seconds or None, microseconds=microseconds or None
        )
