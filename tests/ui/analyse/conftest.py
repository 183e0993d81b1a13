import pytest


@pytest.fixture
def analyse(open_window):
    """The real window, on the Analyse page."""
    driver = open_window()
    driver.go_to("analyse")
    driver.until(lambda: "analyse" in driver.window.pages.built)
    return driver
