"""The words for units in each language, as token keys."""

from typing import NamedTuple

from dunnock.language.tokens import words

GRAINS = ("second", "minute", "hour", "day", "week", "month", "year")
MONEY, TEMPERATURE, PERCENTAGE = "amount-of-money", "temperature", "percentage"


class DurationWords(NamedTuple):
    """What a language builds durations from."""

    grains: dict[str, str]
    one: frozenset[str]
    half: frozenset[str]
    quarter: frozenset[str]
    plus: frozenset[str]
    of: frozenset[str]
    oclock: frozenset[str]
    """Words after which "seven hours" is a time of day."""


def _durations(grains: str, small_words: str) -> DurationWords:
    names = zip(GRAINS, grains.split(","), strict=True)
    by_word = {word: grain for grain, spaced in names for word in spaced.split()}
    return DurationWords(by_word, *map(words, small_words.split(",")))


_DURATION_WORDS = {
    "en": (
        "second seconds sec secs, minute minutes min mins, hour hours hr hrs h, day days,"
        "week weeks, month months, year years yr yrs",
        "a an another, half, quarter quarters, and, of,",
    ),
    "da": (
        "sekund sekunder, minut minutter min, time timer, dag dage, uge uger, måned måneder, år",
        "en et, halv halvt, kvart, og,,",
    ),
    "de": (
        "sekunde sekunden sek, minute minuten min, stunde stunden std h, tag tage tagen,"
        "woche wochen, monat monate monaten, jahr jahre jahren",
        "ein eine einer einen einem, halbe halben halbes, viertel, und,,",
    ),
    "es": (
        "segundo segundos, minuto minutos min, hora horas h, día días dia dias, semana semanas,"
        "mes meses, año años",
        "un una, media medio, cuarto cuartos #4, y, de, las",
    ),
    "fr": (
        "seconde secondes, minute minutes min, heure heures h, jour jours, semaine semaines,"
        "mois, an ans année années",
        "un une, demi demie, quart quarts, et, d, à vers",
    ),
    "it": (
        "secondo secondi, minuto minuti min, ora ore, giorno giorni, settimana settimane,"
        "mese mesi, anno anni",
        "un una, mezza mezzo mezz, quarto quarti #4, e, d di, alle",
    ),
    "nl": (
        "seconde seconden, minuut minuten min, uur uren, dag dagen, week weken, maand maanden,"
        "jaar jaren",
        "een, half halve, kwart, en,, om tot vanaf",
    ),
    "pt": (
        "segundo segundos, minuto minutos min, hora horas h, dia dias, semana semanas,"
        "mês meses, ano anos",
        "um uma, meia meio, quarto quartos #4, e, de, às à das",
    ),
}

# Words that are a whole duration, or its amount, in any of the languages.
WHOLE_DURATIONS = {
    "fortnight": (14, "day"),
    "fortnights": (14, "day"),
    "viertelstunde": (15, "minute"),
    "dreiviertelstunde": (45, "minute"),
    "kwartier": (15, "minute"),
    "kvarter": (15, "minute"),
}
AMOUNT_WORDS = {
    "couple": 2,
    "few": 3,
    "1⁄2": 0.5,
    "1⁄4": 0.25,
    "3⁄4": 0.75,
    **dict.fromkeys(("anderthalb", "eineinhalb", "anderhalf", "anderhalve", "halvanden"), 1.5),
}


def duration_words(language: str) -> DurationWords | None:
    """None for a language whose durations are not read."""
    return _durations(*_DURATION_WORDS[language]) if language in _DURATION_WORDS else None


def _units(dimension: str, names: dict[str, str]) -> dict[str, tuple[str, str]]:
    return {word: (dimension, unit) for unit, spaced in names.items() for word in spaced.split()}


# Symbols and names of all languages share one table, since they only count beside a number.
UNITS = {
    **_units(
        MONEY,
        {
            "$": "$ dollar dollars dólar dólares dollari dollaro",
            "£": "£ pound pounds quid",
            "EUR": "€ eur euro euros",
            "USD": "usd",
            "GBP": "gbp",
            "AUD": "aud",
            "CAD": "cad",
            "CHF": "chf",
            "DKK": "dkk",
            "BRL": "brl reais",
            "CNY": "cny yuan rmb",
            "JPY": "¥ jpy yen",
            "INR": "₹ inr rupee rupees",
            "KRW": "₩ krw",
            "RUB": "₽ ruble rubles rouble roubles",
            "cent": "¢ cent cents pence penny centimes céntimos centavos centesimi",
            "unknown": "buck bucks",
        },
    ),
    **_units(
        TEMPERATURE,
        {
            "degree": "° degree degrees deg grad grader graden degré degrés grado grados gradi "
            "grau graus",
            "celsius": "°c celsius centigrade centígrados centigradi",
            "fahrenheit": "°f fahrenheit",
        },
    ),
    **_units(PERCENTAGE, {"percent": "% percent pct prozent procent pourcent percento porciento"}),
}
PER = words("per pour por")
HUNDRED = words("cent 100 cento ciento")

# After these a number counts something, and so is no hour and no day of a month.
COUNTED = frozenset(UNITS) | words(
    f"{_DURATION_WORDS['en'][0].replace(',', ' ')} per people persons guests adults children kids "
    "times stars points steps metres meters metre meter miles km feet items things more"
)
