FROM python:3.11.14-slim-bookworm AS build
WORKDIR /src
COPY . .
# EXTRAS is empty, or such as [voice,embeddings].
ARG EXTRAS=""
RUN python -m venv /opt/strix \
    && /opt/strix/bin/pip install --no-cache-dir --constraint constraints.txt ".${EXTRAS}"

FROM python:3.11.14-slim-bookworm
RUN apt-get update \
    && apt-get install --yes --no-install-recommends bubblewrap git jq openssh-client ripgrep \
    && rm -rf /var/lib/apt/lists/* \
    && useradd --create-home --uid 1000 strix \
    && install --directory --owner strix --group strix --mode 700 /data
COPY --from=build /opt/strix /opt/strix
# Other containers and the published port cannot reach this container's loopback, hence STRIX_HOST.
ENV PATH=/opt/strix/bin:$PATH \
    STRIX_HOME=/data/home \
    STRIX_HOST=0.0.0.0 \
    XDG_CACHE_HOME=/data/cache
USER strix
WORKDIR /data
VOLUME /data
EXPOSE 8787
HEALTHCHECK --interval=30s --timeout=5s --start-period=60s \
    CMD ["python", "-c", "import urllib.request as r; r.build_opener(r.ProxyHandler({})).open('http://127.0.0.1:8787/health')"]
ENTRYPOINT ["strix"]
CMD ["run", "--lenient"]
