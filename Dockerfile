# docker build -t keelwatch:0.1.0 .

# Bookworm's journalctl links its decompressors. Later ones load them at run time, which `assemble` would not see.
FROM rust:1.95-bookworm AS build
RUN apt-get update \
 && apt-get install -y --no-install-recommends systemd \
 && rm -rf /var/lib/apt/lists/*
WORKDIR /src
COPY . .
RUN --mount=type=cache,target=/usr/local/cargo/registry \
    --mount=type=cache,target=/src/target \
    cargo build --locked --release --bin keelwatch \
 && deploy/image/assemble target/release/keelwatch /image

FROM scratch
COPY --from=build /image/ /
ENV PATH=/usr/bin
USER 65532:65532
ENTRYPOINT ["keelwatch"]
CMD ["run"]
