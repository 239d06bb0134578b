"""Two shards under load, through every kind of crash. CHAOS_ROUNDS and CHAOS_SEED vary it."""

import os
import random
import shutil
import signal
import time

from tests.kafka.site import SHORT_TIMEOUT, SUBJECTS

ROUNDS = int(os.environ.get("CHAOS_ROUNDS", 10))
SEED = int(os.environ.get("CHAOS_SEED", 1))
OPTIONS = [*SHORT_TIMEOUT, "--publish-ties", "--hold", "1s", "--commit-interval", "20ms"]


def test_chaos(site, run):
    dice = random.Random(SEED)
    later = site.town(people=500, days=min(20_000, 1000 + 100 * ROUNDS))
    shards = [shard.ready() for shard in site.shards(2, *OPTIONS)]
    site.end_history()

    def kill(index):
        shards[index].kill()

    def freeze(index):
        shards[index].process.send_signal(signal.SIGSTOP)
        time.sleep(dice.choice([0.5, 4.5]))  # less, or more, than a transaction may take
        shards[index].process.send_signal(signal.SIGCONT)

    def wipe(index):
        shutil.rmtree(shards[index].kill().state, ignore_errors=True)

    def restart_broker(_):
        site.broker.kill()
        site.broker.start()

    def duplicate(index):
        twin = site.serve("--shard", f"{index}/2", *OPTIONS, state=f"twin{len(site.services)}")
        time.sleep(dice.uniform(2, 3))
        twin.kill()

    faults = [kill, freeze, wipe, restart_broker, duplicate]
    with site.load(later, per_second=50):
        for number in range(ROUNDS):
            if number % len(faults) == 0:
                dice.shuffle(faults)
            faults[number % len(faults)](dice.randrange(2))
            for shard in shards:
                if not shard.running():
                    shard.start()
            time.sleep(dice.uniform(0.2, 2.5))  # sometimes too short to finish recovering

    site.catch_up(shards)
    site.check_against(run(site.sent_file(), "--margin", 0), [*SUBJECTS, "ties"])
    for shard in shards:
        shard.ready().stop()
    topics = site.read_with_java()
    site.check_promise(topics)
    assert len(topics["changes"]) == len(site.tail("changes"))
    print(f"{ROUNDS} rounds, {len(site.sent)} events, {len(topics['changes'])} changes")
