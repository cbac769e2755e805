from checks import gives

gives("transfer.upload_options()", {"method": "PUT", "retries": 5})
gives("transfer.download_options()", {"method": "GET", "retries": 3})
