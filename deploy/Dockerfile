# From the repository's root: docker build -f deploy/Dockerfile -t kith .
FROM debian:12-slim AS build

# Debian has neither GCC 16 nor CMake 4.4. This compiler builds against Debian's own libraries.
COPY --from=mambaorg/micromamba:2 /bin/micromamba /usr/local/bin/
RUN apt-get update && apt-get install -y --no-install-recommends binutils ca-certificates git libc6-dev \
      libcurl4-openssl-dev liblz4-dev libsasl2-dev libssl-dev libzstd-dev ninja-build pkgconf zlib1g-dev
RUN platform=$([ "$(uname -m)" = x86_64 ] && echo 64 || uname -m) \
    && micromamba create -y -p /opt/compiler -c conda-forge "gxx_impl_linux-$platform=16" \
    && micromamba create -y -p /opt/build-tools -c conda-forge cmake=4.4 \
    && ln -s /opt/build-tools/bin/cmake /opt/build-tools/bin/cpack /usr/local/bin/ \
    && for tool in gcc g++; do \
         printf '#!/bin/sh\nexec %s --sysroot=/ "$@"\n' /opt/compiler/bin/*-conda-linux-gnu-"$tool" \
           >"/usr/local/bin/$tool" && chmod +x "/usr/local/bin/$tool"; \
       done
ENV CC=gcc CXX=g++

# Debian's librdkafka is 2.0.2, which cannot do SCRAM on Kafka 4.
ARG LIBRDKAFKA=v2.14.1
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
