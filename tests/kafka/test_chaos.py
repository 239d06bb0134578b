"""Two shards under load on three distant brokers, through every kind of crash.

The second has a current librdkafka, if there is one. CHAOS_ROUNDS and CHAOS_SEED vary it.
"""

import os
import random
import shutil
import signal
import time

from tests.kafka.site import SUBJECTS
from tools.rig import CURRENT_LIBRDKAFKA

ROUNDS = int(os.environ.get("CHAOS_ROUNDS", 6))
SEED = int(os.environ.get("CHAOS_SEED", 1))
OPTIONS = ["-X", "transaction.timeout.ms=5000", "--publish-ties", "--hold", "1s"]


def test_chaos(distant_site, cluster, run):
    site, cluster.relay.round_trip = distant_site, 0.04
    dice = random.Random(SEED)
    later = site.town(people=500, days=min(20_000, 3000 + 300 * ROUNDS))
    libraries = [None, CURRENT_LIBRDKAFKA if CURRENT_LIBRDKAFKA.exists() else None]
    shards = [
        site.serve("--shard", f"{i}/2", *OPTIONS, state=f"state{i}", librdkafka=library)
        for i, library in enumerate(libraries)
    ]
    for shard in shards:
        shard.ready()
    site.end_history()

    def kill(index):
        shards[index].kill()

    def freeze(index):
        shards[index].process.send_signal(signal.SIGSTOP)
        time.sleep(dice.choice([0.5, 6.5]))  # less, or more, than a transaction may take
        shards[index].process.send_signal(signal.SIGCONT)

    def wipe(index):
        shutil.rmtree(shards[index].kill().state, ignore_errors=True)

    def kill_broker(_):
        with cluster.killed(dice.choice(cluster.brokers)):
            time.sleep(dice.choice([0, 5]))

    def hang_broker(_):
        with cluster.hung(dice.choice(cluster.brokers)):
            time.sleep(dice.choice([3, 12]))  # less, or more, than it takes to lose its partitions

    def duplicate(index):
        twin = site.serve("--shard", f"{index}/2", *OPTIONS, state=f"twin{len(site.services)}")
        time.sleep(dice.uniform(3, 5))
        twin.kill()

    faults = [kill, freeze, wipe, kill_broker, hang_broker, duplicate]
    with site.load(later, per_second=30):
        for number in range(ROUNDS):
            if number % len(faults) == 0:
                dice.shuffle(faults)
            faults[number % len(faults)](dice.randrange(2))
            for shard in shards:
                if not shard.running():
                    shard.start()
            time.sleep(dice.uniform(0.2, 6))  # sometimes too short to finish recovering

    site.catch_up(shards)
    site.check_against(run(site.sent_file(), "--margin", 0), [*SUBJECTS, "ties"])
    for shard in shards:
        shard.ready().stop()
    topics = site.read_with_java()
    site.check_promise(topics)
    assert len(topics["changes"]) == len(site.tail("changes"))
    print(f"{ROUNDS} rounds, {len(site.sent)} events, {len(topics['changes'])} changes")
