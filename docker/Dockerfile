# Build from the top of the project: docker build -f docker/Dockerfile -t qwsync .
FROM python:3.12-slim AS build
WORKDIR /src
COPY pyproject.toml README.md requirements.lock ./
COPY qwsync qwsync
RUN python -m venv /opt/qwsync \
    && /opt/qwsync/bin/pip install --no-cache-dir -c requirements.lock .

FROM python:3.12-slim
# The ssh client is for --ssh.
RUN apt-get update \
    && apt-get install -y --no-install-recommends git openssh-client \
    && rm -rf /var/lib/apt/lists/* \
    && useradd --create-home --uid 1000 qwsync \
    && install -d -o qwsync /data
COPY --from=build /opt/qwsync /opt/qwsync
ENV PATH=/opt/qwsync/bin:$PATH
USER qwsync
WORKDIR /data
ENTRYPOINT ["qwsync"]
CMD ["--help"]
