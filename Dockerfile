FROM rust:1.95-bookworm AS build
WORKDIR /src
COPY scripts/install-tools scripts/
RUN scripts/install-tools
COPY . .
# --no-default-features leaves out the embedded model.
ARG CARGO_FLAGS=""
# A plain `cargo build` would use every instruction of the builder's processor.
RUN --mount=type=cache,target=/usr/local/cargo/registry,sharing=locked \
    --mount=type=cache,target=/src/target,sharing=locked \
    make dist CARGO_FLAGS="$CARGO_FLAGS" && cp target/portable/release/querent /usr/local/bin/

FROM debian:bookworm-slim
RUN apt-get update \
    && apt-get install -y --no-install-recommends ca-certificates curl tzdata \
    && rm -rf /var/lib/apt/lists/* \
    && useradd --uid 10001 --user-group --home-dir /var/lib/querent --shell /usr/sbin/nologin querent \
    && install -d -o querent -g querent -m 0700 /var/lib/querent /var/cache/querent
COPY --from=build /usr/local/bin/querent /usr/local/bin/
COPY LICENSE /usr/share/doc/querent/
ENV QUERENT_HOME=/var/lib/querent \
    QUERENT_CACHE=/var/cache/querent \
    QUERENT_LISTEN=0.0.0.0:8484
# By number, so that an orchestrator can tell that it is not root.
USER 10001:10001
WORKDIR /var/lib/querent
VOLUME ["/var/lib/querent", "/var/cache/querent"]
EXPOSE 8484
HEALTHCHECK --interval=10s --timeout=5s --start-period=60s \
    CMD ["curl", "--fail", "--silent", "--show-error", "--noproxy", "*", "http://127.0.0.1:8484/readyz"]
ENTRYPOINT ["querent"]
CMD ["serve"]
