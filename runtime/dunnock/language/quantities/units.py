"""The words for currencies, temperatures and percentages, as token keys."""

from dunnock.language.quantities.durations import duration_grammar
from dunnock.language.tokens import words

MONEY, TEMPERATURE, PERCENTAGE = "amount-of-money", "temperature", "percentage"

# The unit that Duckling reports, and its names. All languages share one table, since a name only
# counts beside a number.
_NAMES = {
    MONEY: {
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
    TEMPERATURE: {
        "degree": "° degree degrees deg grad grader graden degré degrés grado grados gradi "
        "grau graus",
        "celsius": "°c celsius centigrade centígrados centigradi",
        "fahrenheit": "°f fahrenheit",
    },
    PERCENTAGE: {"percent": "% percent pct prozent procent pourcent percento porciento"},
}
UNITS = {
    name: (dimension, unit)
    for dimension, units in _NAMES.items()
    for unit, names in units.items()
    for name in names.split()
}
COUNTED = words(
    "per people persons guests adults children kids times stars points steps metres meters metre "
    "meter miles km feet items things more"
).union(UNITS, duration_grammar("en").grains)
"""After these a number counts something, and so is no hour and no day of a month."""
