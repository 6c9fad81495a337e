# From the project's root: docker build -f deploy/Dockerfile -t topichound .
FROM python:3.11-slim AS build
RUN pip install --no-cache-dir "uv>=0.8"
ENV UV_PROJECT_ENVIRONMENT=/opt/topichound UV_COMPILE_BYTECODE=1 UV_NO_CACHE=1 UV_PYTHON_DOWNLOADS=never
WORKDIR /src
COPY pyproject.toml uv.lock ./
RUN uv sync --frozen --no-default-groups --no-install-project
COPY README.md ./
COPY classifier classifier
COPY crawler crawler
COPY dedup dedup
COPY extractor extractor
COPY topichound topichound
RUN uv sync --frozen --no-default-groups --no-editable

FROM python:3.11-slim
COPY --from=build /opt/topichound /opt/topichound
ENV PATH=/opt/topichound/bin:$PATH HOME=/tmp TOPICHOUND_LOG_FORMAT=json
USER 10001:10001
WORKDIR /tmp
ENTRYPOINT ["topichound"]
CMD ["worker"]
