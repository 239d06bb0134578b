# From the repository's root: docker build -f deploy/Dockerfile -t kith .
FROM debian:12-slim AS build

# Debian's librdkafka is 2.0.2, which cannot do SCRAM on Kafka 4.
ARG LIBRDKAFKA=v2.8.0
RUN apt-get update && apt-get install -y --no-install-recommends ca-certificates cmake g++ git \
      libcurl4-openssl-dev liblz4-dev libsasl2-dev libssl-dev libzstd-dev ninja-build pkgconf zlib1g-dev
RUN git clone --depth 1 --branch "$LIBRDKAFKA" https://github.com/confluentinc/librdkafka.git /librdkafka \
    && cmake -S /librdkafka -B /librdkafka/build -G Ninja -DCMAKE_BUILD_TYPE=Release \
      -DRDKAFKA_BUILD_EXAMPLES=OFF -DRDKAFKA_BUILD_TESTS=OFF \
    && cmake --build /librdkafka/build --target rdkafka

COPY . /kith
RUN /kith/dev package

FROM debian:12-slim
RUN --mount=from=build,source=/kith/build,target=/build \
    apt-get update && apt-get install -y --no-install-recommends ca-certificates libcurl4 /build/kith_*.deb \
    && rm -rf /var/lib/apt/lists/* \
    && useradd --system --uid 10001 kith \
    && install -d -o kith -m 700 /var/lib/kith
# It has the same interface, and the loader looks here first.
COPY --from=build /librdkafka/build/src/librdkafka.so.1 /usr/local/lib/
RUN ldconfig && ldd /usr/bin/kith | grep -q /usr/local/lib/librdkafka

USER 10001
EXPOSE 8080
ENTRYPOINT ["kith"]
