from checks import gives

gives("temperature.to_fahrenheit(100)", 212)
gives("temperature.to_fahrenheit(-40)", -40)
gives("temperature.to_fahrenheit(37)", 98.6)
