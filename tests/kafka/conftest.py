import itertools

import pytest

from tests.kafka.site import Site
from tools.rig import Broker

# Short waits, so that tests of timeouts and restarts are quick.
QUICK = [
    "num.partitions=3",
    "transaction.abort.timed.out.transaction.cleanup.interval.ms=500",
    "broker.heartbeat.interval.ms=300",
    "broker.session.timeout.ms=2000",
]
numbers = itertools.count()


@pytest.fixture(scope="session")
def new_broker(tmp_path_factory):
    started = []

    def start(*settings):
        started.append(Broker(tmp_path_factory.mktemp("broker"), *QUICK, *settings))
        return started[-1]

    yield start
    for broker in started:
        broker.kill()


@pytest.fixture(scope="session")
def broker(new_broker):
    return new_broker()


@pytest.fixture
def new_site(tmp_path):
    sites = []

    def make(broker):
        sites.append(Site(broker, f"t{next(numbers)}", tmp_path))
        return sites[-1]

    yield make
    for site in sites:
        site.close()


@pytest.fixture
def site(new_site, broker):
    return new_site(broker)
