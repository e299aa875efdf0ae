"""Units of measure, and how a number in one becomes a number in another."""

BARE = ""
PER_CENT = "%"
SECONDS = "s"
CLOCK = "m:ss or h:mm"  # two fields, counted in the smaller one

DAY = 86_400
# Within a family, the size of each unit.
FAMILIES: tuple[dict[str, float], ...] = (
    {"μg": 1e-6, "mg": 1e-3, "g": 1, "kg": 1e3, "t": 1e6, "oz": 28.349523125, "lb": 453.59237},
    {"mm": 1e-3, "cm": 0.01, "m": 1, "km": 1e3, "in": 0.0254, "ft": 0.3048, "mi": 1609.344},
    {"ms": 1e-3, "s": 1, "m": 60, "min": 60, "h": 3600, "d": DAY, "week": 7 * DAY}
    | {"month": 30.4375 * DAY, "year": 365.25 * DAY},
    {"ml": 1e-3, "cc": 1e-3, "cl": 0.01, "dl": 0.1, "l": 1},
    {"kb": 1, "mb": 1e3, "gb": 1e6, "tb": 1e9},
    {"m2": 1, "sq ft": 0.09290304, "ha": 1e4, "km2": 1e6},
    {"km/h": 1, "mph": 1.609344, "m/s": 3.6},
)
SPELLINGS = {
    "g": "gram grams gr",
    "kg": "kgs kilo kilos kilograms",
    "lb": "lbs pound pounds",
    "m": "metre metres meter meters",
    "km": "kms",
    "in": "inch inches \" ''",
    "ft": "foot feet '",
    "mi": "mile miles",
    "s": "sec secs second seconds",
    "min": "mins minute minutes",
    "h": "hr hrs hour hours",
    "d": "day days",
    "week": "weeks wk wks",
    "month": "months mo",
    "year": "years yr yrs y",
    "l": "litre litres liter liters",
    "sq ft": "sqft ft2",
    "km/h": "kph kmh",
    "%": "percent pct",
}
ALIASES = {word: unit for unit, words in SPELLINGS.items() for word in words.split()}
KNOWN_UNITS = frozenset({BARE, PER_CENT, "°c", "°f"}).union(*FAMILIES)


def unit_name(written: str) -> str:
    name = written.strip().rstrip(".").lower()
    return ALIASES.get(name, name)


def factors(unit: str, target: str) -> tuple[float, ...]:
    """What a number in `unit` may have to be multiplied by, most likely first; none if unrelated."""
    if unit == target:
        return (1.0,)
    for family in FAMILIES:
        if unit in family and target in family:
            return (family[unit] / family[target],)
    # Spreadsheets keep per cents as fractions of 1, and times as fractions of a day.
    uncertain = {
        (BARE, PER_CENT): (1.0, 100.0),
        (PER_CENT, BARE): (1.0, 0.01),
        (BARE, SECONDS): (1.0, float(DAY)),
        (BARE, CLOCK): (1.0, DAY / 60),
        (CLOCK, SECONDS): (1.0, 60.0),
        (SECONDS, CLOCK): (1.0, 1 / 60),
    }
    return uncertain.get((unit, target), (1.0,) if unit == BARE else ())
