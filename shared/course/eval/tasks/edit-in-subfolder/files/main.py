from app import settings

print(f"Waiting up to {settings.TIMEOUT} seconds")
