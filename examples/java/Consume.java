// Prints each change that Kith publishes: Consume BROKERS TOPIC
import kith.v1.Change;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;
import org.apache.kafka.common.serialization.StringDeserializer;

void main(String[] args) throws Exception {
  Map<String, Object> settings =
      Map.of(
          "bootstrap.servers", args[0],
          "group.id", "java-example",
          "auto.offset.reset", "earliest",
          // The default would also show changes that were aborted.
          "isolation.level", "read_committed");
  try (var consumer =
      new KafkaConsumer<>(settings, new StringDeserializer(), new ByteArrayDeserializer())) {
    consumer.subscribe(List.of(args[1]));
    while (true) {
      for (var record : consumer.poll(Duration.ofSeconds(1))) {
        Change change = Change.parseFrom(record.value());
        IO.println(
            "%s %s (%s): %s -> %s"
                .formatted(
                    change.getId(),
                    change.getKind(),
                    change.getCause(),
                    change.getBefore(),
                    change.getAfter()));
      }
    }
  }
}
