// Tells Kith that somebody has made friends: Produce BROKERS TOPIC ID FRIEND...
import com.google.protobuf.Timestamp;
import kith.v1.Event;
import kith.v1.Friendship;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.serialization.ByteArraySerializer;
import org.apache.kafka.common.serialization.StringSerializer;

void main(String[] args) throws Exception {
  Map<String, Object> settings = Map.of("bootstrap.servers", args[0]);
  String topic = args[1];
  String person = args[2];
  try (var producer =
      new KafkaProducer<>(settings, new StringSerializer(), new ByteArraySerializer())) {
    for (String friend : List.of(args).subList(3, args.length)) {
      Instant now = Instant.now();
      Event event =
          Event.newBuilder()
              .setTime(
                  Timestamp.newBuilder().setSeconds(now.getEpochSecond()).setNanos(now.getNano()))
              .setFriendshipCreated(Friendship.newBuilder().setA(person).setB(friend))
              .build();
      producer.send(new ProducerRecord<>(topic, key(person, friend), event.toByteArray())).get();
    }
  }
}

// The sorted pair keeps all events about one friendship in one partition.
String key(String a, String b) {
  return a.compareTo(b) <= 0 ? "[\"%s\",\"%s\"]".formatted(a, b) : key(b, a);
}
