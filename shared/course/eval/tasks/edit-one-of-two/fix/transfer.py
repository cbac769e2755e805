def download_options():
    retries = 3
    return {"method": "GET", "retries": retries}


def upload_options():
    retries = 5
    return {"method": "PUT", "retries": retries}
