from datetime import datetime, timedelta
from zoneinfo import ZoneInfo

import msgspec
import pytest
from msgspec.structs import replace

from grader.errors import UsageError
from grader.gradebook.lateness import Lateness, LatePolicy, Terms, lateness, parse_time
from grader.records.work import Student

ZONE = "America/New_York"  # in 2030 the clocks go forward on 10 March and back on 3 November


def policy(due="2030-01-31 23:59", per_day=0.1, **rest):
    return LatePolicy(parse_time(due, ZONE), ZONE, per_day, **rest)


def late(policy, student, terms=None):
    return lateness(policy, student, terms or Terms())


def at(time, id="student-01"):
    return Student(id, time=datetime.fromisoformat(time))


@pytest.mark.parametrize(
    ("time", "days", "share"),
    [
        ("2030-01-20T12:00-05:00", 0, 0),
        ("2030-01-31T23:59-05:00", 0, 0),
        ("2030-02-01T13:59+09:00", 0, 0),
        ("2030-01-31T23:59:01-05:00", 1, 0.1),
        ("2030-02-01T23:59-05:00", 1, 0.1),
        ("2030-02-03T00:00-05:00", 3, 0.3),
        ("2030-03-01T00:00-05:00", 29, 1),
    ],
)
def test_each_started_day_costs_its_share_up_to_everything(time, days, share):
    found = late(policy(), at(time))
    assert (found.days, found.share, found.attention) == (days, share, "")


def test_the_student_reads_both_times_on_the_courses_clocks():
    assert late(policy(), at("2030-02-01T05:30+00:00")).remark == (
        "Due 2030-01-31 23:59:00 EST, submitted 2030-02-01 00:30:00 EST: "
        "1 day late, which costs 10%."
    )


def test_days_count_from_the_end_of_the_grace_period():
    lenient = policy(grace=timedelta(minutes=15))
    times = ["2030-02-01T00:14", "2030-02-01T00:15", "2030-02-02T00:14", "2030-02-02T00:15"]
    assert [late(lenient, at(f"{time}-05:00")).days for time in times] == [0, 1, 1, 2]


def test_an_extension_given_here_comes_before_the_lms_which_can_only_extend():
    def days(lms, terms):
        student = replace(at("2030-02-03T11:00-05:00"), due=parse_time(lms, ZONE))
        return late(policy(), student, terms).days

    assert days("2030-01-01 12:00", Terms()) == 3
    assert days("2030-02-03 12:00", Terms()) == 0
    assert days("2030-02-03 12:00", Terms(due=parse_time("2030-02-02 12:00", ZONE))) == 1


@pytest.mark.parametrize(
    ("terms", "share"),
    [
        (Terms(days=0), 0),
        (Terms(days=2), 0),
        (Terms(days=2.1), 0.35),
        (Terms(days=3, slip_days=0), 0.55),
        (Terms(days=4, due=parse_time("2030-02-01 23:59", ZONE)), 0.35),
        (Terms(days=40), 1),
    ],
)
def test_slip_days_are_used_before_the_flat_and_daily_penalties_apply(terms, share):
    assert late(policy(flat=0.25, slip_days=2), Student("a"), terms).share == share


@pytest.mark.parametrize(
    ("due", "submitted", "days"),
    [((3, 9, 12, 0), (3, 10, 12, 30), 1), ((11, 2, 12, 0), (11, 3, 11, 30), 2)],
)
def test_a_day_is_24_hours_when_the_clocks_change(due, submitted, days):
    zone = ZoneInfo(ZONE)
    same_zone = LatePolicy(datetime(2030, *due, tzinfo=zone), ZONE, 0.1)
    student = Student("student-01", time=datetime(2030, *submitted, tzinfo=zone))
    assert late(same_zone, student).days == days


@pytest.mark.parametrize(
    ("student", "cause"),
    [
        (Student("101", "moodle"), "no submission time"),
        (Student("101", "canvas", late=True), "by how much"),
        (at("2030-02-09T00:00"), "without a time zone"),
    ],
)
def test_what_the_download_cannot_tell_costs_nothing_and_is_reported(student, cause):
    found = late(policy(), student)
    assert (found.share, found.remark) == (0, "")
    assert cause in found.attention


def test_work_that_the_lms_calls_on_time_needs_no_attention():
    assert late(policy(), Student("101", "canvas", late=False)) == Lateness()


def test_a_naive_time_is_read_in_the_downloads_zone():
    student = at("2030-02-01T03:00")
    assert late(policy(download_zone="UTC"), student).days == 0
    assert late(policy(download_zone=ZONE), student).days == 1


def test_a_repeated_hour_is_reported_only_where_it_decides_the_penalty():
    student = at("2030-11-03T01:30")
    assert "ambiguous" in late(policy("2030-11-02 01:45", download_zone=ZONE), student).attention
    assert late(policy("2030-11-02 12:00", download_zone=ZONE), student).days == 1


def test_a_policy_survives_json():
    full = policy(
        grace=timedelta(minutes=5),
        flat=0.5,
        download_zone="UTC",
    )
    assert msgspec.json.decode(msgspec.json.encode(full), type=LatePolicy) == full


@pytest.mark.parametrize(
    "mistake",
    [
        {"per_day": 10},
        {"per_day": float("nan")},
        {"download_zone": "Eastern"},
        {"download_zone": "America"},
        {"download_zone": ""},
        {"flat": 2},
    ],
)
def test_a_senseless_policy_is_refused(mistake):
    with pytest.raises(UsageError):
        policy(**mistake)


@pytest.mark.parametrize(
    "text", ["2030-07-01 23:59", " 2030-07-01  23:59:00 ", "2030-07-01t23:59", "2030-07-02T03:59Z"]
)
def test_iso_spellings_name_the_same_moment(text):
    assert parse_time(text, ZONE) == datetime.fromisoformat("2030-07-01T23:59-04:00")


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("01/02/2030 23:59", "year-month-day"),
        ("2030-01-31", "date and time"),
        ("2030-01-31 11:59 PM", "23:59"),
        ("2030-02-30 12:00", "not a date"),
        ("2030-11-03 01:30", "twice.*-04:00 or .*-05:00"),
        ("2030-03-10 02:30", "never happens"),
    ],
)
def test_a_time_that_names_no_single_moment_is_refused(text, cause):
    with pytest.raises(UsageError, match=cause):
        parse_time(text, ZONE)


@pytest.mark.parametrize("due", ["2030-03-09 23:59", "2030-03-09 23:59:59"])
def test_three_days_extension_covers_three_days_late_though_it_is_short_of_72_hours(due):
    terms = Terms(days=3, due=parse_time("2030-03-12 23:59", ZONE))
    assert late(policy(due), Student("a"), terms).days == 0
    assert late(policy(due), Student("a"), replace(terms, days=4)).days == 1
