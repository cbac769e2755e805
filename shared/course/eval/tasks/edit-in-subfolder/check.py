from checks import gives

gives("app.settings.TIMEOUT", 90)
gives("app.settings.PAGE_SIZE", 25)
