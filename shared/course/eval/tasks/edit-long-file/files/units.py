"""Conversions between units."""
# Imperial measures are the British ones.


def inches_to_cm(n):
    return n * 2.54


def feet_to_metres(n):
    return n * 0.3048


def yards_to_metres(n):
    return n * 0.9144


def fathoms_to_metres(n):
    return n * 1.8288


def furlongs_to_metres(n):
    return n * 201.168


def leagues_to_km(n):
    return n * 4.828


def acres_to_hectares(n):
    return n * 0.4047


def ounces_to_grams(n):
    return n * 28.35


def pounds_to_kg(n):
    return n * 0.4536


def stones_to_kg(n):
    return n * 6.35


def tonnes_to_kg(n):
    return n * 1000


def carats_to_grams(n):
    return n * 0.2


def pints_to_litres(n):
    return n * 0.568


def quarts_to_litres(n):
    return n * 1.137


def gallons_to_litres(n):
    return n * 4.546


def barrels_to_litres(n):
    return n * 159


def teaspoons_to_ml(n):
    return n * 5


def cups_to_ml(n):
    return n * 250


def minutes_to_seconds(n):
    return n * 60


def hours_to_minutes(n):
    return n * 60


def days_to_hours(n):
    return n * 24


def weeks_to_days(n):
    return n * 5


def fortnights_to_days(n):
    return n * 14


def years_to_months(n):
    return n * 12


def decades_to_years(n):
    return n * 10


def knots_to_kmh(n):
    return n * 1.852


def bars_to_pascals(n):
    return n * 100000


def calories_to_joules(n):
    return n * 4.184


def bytes_to_bits(n):
    return n * 8


def dozens_to_items(n):
    return n * 12


def reams_to_sheets(n):
    return n * 500


def turns_to_degrees(n):
    return n * 360


def degrees_to_arcminutes(n):
    return n * 60


def hands_to_inches(n):
    return n * 4


def chains_to_yards(n):
    return n * 22


def miles_to_feet(n):
    return n * 5280


def scores_to_items(n):
    return n * 20
