"""Dates and times against Python's calendar and the system's zones, on seeded random instants."""

import calendar
import random
from datetime import UTC, date, datetime, timedelta
from zoneinfo import ZoneInfo

from support import compare


def spelled(moment):
    text = moment.replace(tzinfo=None).isoformat(" ")
    return text.rstrip("0") if moment.microsecond else text


def moments(seed, first=1, last=9999):
    chance = random.Random(seed)
    start, span = datetime(first, 1, 1), datetime(last, 12, 31) - datetime(first, 1, 1)
    for _ in range(3000):
        moment = start + timedelta(seconds=chance.randrange(int(span.total_seconds())))
        yield moment.replace(microsecond=chance.choice([0, 250000, chance.randrange(10**6)]))


def add_months(moment, count):
    year, month = divmod(moment.year * 12 + moment.month - 1 + count, 12)
    return moment.replace(year, month + 1, min(moment.day, calendar.monthrange(year, month + 1)[1]))


def on_moments(references):
    return {
        source: lambda text, reference=reference: reference(datetime.fromisoformat(text))
        for source, reference in references.items()
    }


def test_calendar(folder):
    references = {
        "t": spelled,
        "t::date": lambda t: t.date(),
        "day_of_year(t)": lambda t: t.timetuple().tm_yday,
        "day_of_week(t)": lambda t: t.isoweekday(),
        "week(t)": lambda t: t.isocalendar().week,
        "t + interval 13 month": lambda t: spelled(add_months(t, 13)),
        "t - interval 1000 hour": lambda t: spelled(t - timedelta(hours=1000)),
        "date_trunc(t::date, 'week')": lambda t: t.date() - timedelta(t.weekday()),
        "date_diff(date '2000-02-29', t, 'day')": lambda t: (t.date() - date(2000, 2, 29)).days,
        "to_char(t, 'dd/MM/yyyy HHmmss.SSS')": lambda t: f"{t:%d/%m}/{t.year:04} {t:%H%M%S.%f}"[:-3],
        "to_char(t, 'EEE d MMMM h:mm a')": lambda t: f"{t:%a %-d %B %-I:%M %p}",
    }
    for pattern in ("yyyyMMddHHmmssSSSSSS", "d MMM yyyy h:m:s.SSSSSS a", "YYYY-ww-EEE H:mm:ss.SSSSSS"):
        references[f"to_timestamp(to_char(t, '{pattern}'), '{pattern}')"] = spelled
    compare(folder, "t timestamp", [(spelled(t),) for t in moments(1)], on_moments(references))


def test_only_real_dates_are_read(folder):
    years = (0, 1, 1900, 2000, 2023, 2024, 9999)
    rows = [(f"{y:04}-{m:02}-{d:02}",) for y in years for m in range(14) for d in range(33)]
    casts = ("s::date", "concat(' ', s)::date", "cast(s as date format 'yyyy-MM-dd')")
    compare(folder, "s text", rows, dict.fromkeys(casts, date.fromisoformat))


def test_zones(folder):
    references = {}
    for name in ("Europe/Dublin", "America/Sao_Paulo", "Australia/Lord_Howe", "America/New_York", "UTC"):
        zone = ZoneInfo(name)
        references[f"at_zone(t::timestamptz, '{name}')"] = lambda t, zone=zone: spelled(
            t.replace(tzinfo=UTC).astimezone(zone)
        )
        references[f"at_zone(t, '{name}')::timestamp"] = lambda t, zone=zone: spelled(
            max(t.replace(tzinfo=zone, fold=fold).astimezone(UTC) for fold in (0, 1))
        )
    changes = [
        datetime(2024, *day) + timedelta(minutes=30 * n) for day in ((3, 10), (11, 3)) for n in range(9)
    ]
    rows = [(spelled(t),) for t in (*moments(2, 1880, 2100), *moments(3, 2, 9998), *changes)]
    compare(folder, "t timestamp", rows, on_moments(references))
