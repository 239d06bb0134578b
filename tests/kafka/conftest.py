import itertools

import pytest

from tests.kafka.site import Site
from tools.distant import DistantCluster, documented_acls
from tools.rig import CURRENT_LIBRDKAFKA, Broker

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


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    # The brokers' own defaults for sessions, since three of them share the cores.
    started = DistantCluster(tmp_path_factory.mktemp("cluster"), *QUICK[:2])
    yield started
    started.close()


@pytest.fixture
def distant_site(new_site, cluster):
    cluster.relay.round_trip = 0
    site = new_site(cluster)
    cluster.allow(documented_acls(site.prefix))
    return site


@pytest.fixture(params=["Debian's", "current"])
def librdkafka(request):
    if request.param == "current" and not CURRENT_LIBRDKAFKA.exists():
        pytest.skip("a current librdkafka comes from conda-forge, which needs micromamba")
    return CURRENT_LIBRDKAFKA if request.param == "current" else None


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
