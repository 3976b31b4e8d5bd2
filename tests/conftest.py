import signal

from hypothesis import HealthCheck, settings

settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=60,
    suppress_health_check=[HealthCheck.too_slow],
)
settings.load_profile("seeded")


def pytest_addoption(parser):
    parser.addoption("--full", action="store_true", help="also run the long tests")


def pytest_collection_modifyitems(config, items):
    def is_long(item):
        return item.get_closest_marker("slow") or item.get_closest_marker("full")

    if not config.getoption("--full"):
        config.hook.pytest_deselected(items=list(filter(is_long, items)))
        items[:] = [item for item in items if not is_long(item)]


def pytest_configure():
    # A shell starts background jobs with Ctrl-C ignored, and a test that sends it would never end.
    signal.signal(signal.SIGINT, signal.default_int_handler)
