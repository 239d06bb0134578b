"""Kafka as it is in production: three brokers, far away, behind TLS, SASL and ACLs."""

import base64
import os
import signal
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from confluent_kafka import ElectionType, KafkaException
from confluent_kafka.admin import (
    AclBinding,
    AclOperation,
    AclPermissionType,
    ResourcePatternType,
    ResourceType,
)

from tools.relay import Relay
from tools.rig import Broker, Kafka, free_port, wait_until

PASSWORD = "correct-horse"
Acl = tuple[str, str, str]  # the kind of resource, what its name starts with, and an operation


def documented_acls(prefix: str) -> list[Acl]:
    """Those of docs/operations.md."""
    operations = ["READ", "WRITE", "CREATE", "DESCRIBE_CONFIGS"]
    acls = [("TOPIC", f"{prefix}.", operation) for operation in operations]
    return [*acls, ("TRANSACTIONAL_ID", f"{prefix}-", "WRITE"), ("GROUP", f"{prefix}-", "READ")]


def tls_settings(folder: Path) -> list[str]:
    """Makes a certificate for loopback, as ca.pem."""
    request = "openssl req -x509 -newkey rsa:2048 -nodes -keyout key.pem -out ca.pem -subj /CN=kith"
    request += " -addext subjectAltName=IP:127.0.0.1,DNS:localhost"
    subprocess.run(request.split(), cwd=folder, check=True, capture_output=True)
    both = (folder / "key.pem").read_text() + (folder / "ca.pem").read_text()
    (folder / "both.pem").write_text(both)
    return ["ssl.keystore.type=PEM", f"ssl.keystore.location={folder}/both.pem"]


def login(mechanism: str, module: str, options: str = "") -> str:
    return (
        f"listener.name.sasl_ssl.{mechanism}.sasl.jaas.config="
        f"org.apache.kafka.common.security.{module} required {options};"
    )


def as_options(*settings: str) -> list[str]:
    return [word for setting in settings for word in ("-X", setting)]


class DistantCluster(Kafka):
    """Kith reaches it through the relay, as the user `kith`. Witnesses have a door of their own."""

    def __init__(self, folder: Path, *settings: str) -> None:
        self.relay = Relay()
        plain, controllers, secure = ([free_port() for _ in range(3)] for _ in range(3))
        relayed = [self.relay.forward(port) for port in secure]
        super().__init__(",".join(f"127.0.0.1:{port}" for port in plain))
        self.kith_address = ",".join(f"127.0.0.1:{port}" for port in relayed)
        tls = {"security.protocol": "SASL_SSL", "ssl.ca.location": f"{folder}/ca.pem"}
        sasl = {"sasl.mechanism": "PLAIN", "sasl.username": "kith", "sasl.password": PASSWORD}
        self.tls = as_options(*map("=".join, tls.items()))
        self.kith_options = self.tls + as_options(*map("=".join, sasl.items()))
        self.kith_client = self.client | tls | sasl | {"bootstrap.servers": self.kith_address}
        voters = ",".join(f"{node}@127.0.0.1:{port}" for node, port in enumerate(controllers))
        shared = [
            *tls_settings(folder),
            f"controller.quorum.voters={voters}",
            "listener.security.protocol.map=PLAINTEXT:PLAINTEXT,CONTROLLER:PLAINTEXT,"
            "SASL_SSL:SASL_SSL",
            "sasl.enabled.mechanisms=PLAIN,OAUTHBEARER",
            login("plain", "plain.PlainLoginModule", f'user_kith="{PASSWORD}"'),
            login("oauthbearer", "oauthbearer.OAuthBearerLoginModule"),  # it takes unsigned tokens
            "authorizer.class.name=org.apache.kafka.metadata.authorizer.StandardAuthorizer",
            "super.users=User:ANONYMOUS",
            "default.replication.factor=3",
            "offsets.topic.replication.factor=3",
            "transaction.state.log.replication.factor=3",
            "min.insync.replicas=2",
            "transaction.state.log.min.isr=2",
            *settings,
        ]
        cluster_id = "A" + base64.urlsafe_b64encode(os.urandom(16)).decode()[1:22]
        self.brokers = [
            Broker(
                folder / f"node{node}",
                *shared,
                f"node.id={node}",
                f"listeners=PLAINTEXT://127.0.0.1:{plain[node]},"
                f"CONTROLLER://127.0.0.1:{controllers[node]},SASL_SSL://127.0.0.1:{secure[node]}",
                f"advertised.listeners=PLAINTEXT://127.0.0.1:{plain[node]},"
                f"SASL_SSL://127.0.0.1:{relayed[node]}",
                port=plain[node],
                cluster_id=cluster_id,
            )
            for node in range(3)
        ]
        for broker in self.brokers:
            broker.await_answer()
        self.await_whole()

    def await_whole(self) -> None:
        """Until each broker is there, and each replica in step."""

        def whole() -> bool:
            try:
                known = self.admin.list_topics(timeout=5)
            except KafkaException:
                return False
            partitions = [p for topic in known.topics.values() for p in topic.partitions.values()]
            return len(known.brokers) == 3 and all(len(p.isrs) == 3 for p in partitions)

        wait_until(whole, 120, 0.3)

    @contextmanager
    def killed(self, broker: Broker) -> Iterator[None]:
        broker.kill()
        yield
        broker.start()
        self._await_return(broker)

    @contextmanager
    def hung(self, broker: Broker) -> Iterator[None]:
        """Its connections stay open, and say nothing."""
        broker.process.send_signal(signal.SIGSTOP)
        yield
        broker.process.send_signal(signal.SIGCONT)
        self._await_return(broker)

    def _await_return(self, broker: Broker) -> None:
        """Until it leads its share of the partitions again."""
        broker.await_answer()
        self.await_whole()
        with suppress(KafkaException):
            self.admin.elect_leaders(ElectionType.PREFERRED).result()

    def allow(self, acls: list[Acl]) -> None:
        bindings = [
            AclBinding(
                ResourceType[kind],
                start,
                ResourcePatternType.PREFIXED,
                "User:kith",
                "*",
                AclOperation[operation],
                AclPermissionType.ALLOW,
            )
            for kind, start, operation in acls
        ]
        for future in self.admin.create_acls(bindings).values():
            future.result()

    def close(self) -> None:
        for broker in self.brokers:
            broker.kill()
