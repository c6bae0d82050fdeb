# Build from the root of the checkout: docker build -f deploy/Dockerfile -t playforms .
FROM python:3.12-slim AS build
COPY . /source
RUN python -m venv /opt/playforms && /opt/playforms/bin/pip install --no-cache-dir /source

FROM python:3.12-slim
RUN apt-get update \
 && apt-get install -y --no-install-recommends git openssh-client tini \
 && rm -rf /var/lib/apt/lists/* \
 && useradd --uid 1000 --create-home playforms \
 && install -d -o playforms -g playforms /data
COPY --from=build /opt/playforms /opt/playforms
ENV PATH=/opt/playforms/bin:$PATH DATA_DIR=/data HOST=0.0.0.0 LANG=C.UTF-8
USER 1000
WORKDIR /data
VOLUME /data
EXPOSE 8000
# tini reaps what playbooks leave behind, and passes SIGHUP and SIGTERM on.
ENTRYPOINT ["tini", "--", "playforms"]
CMD ["serve"]
