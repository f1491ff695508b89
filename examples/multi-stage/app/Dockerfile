ARG BASE_IMAGE=python:3.12-slim

FROM ${BASE_IMAGE} AS build
RUN python3 -m venv --without-pip /opt/cruise
# The source is only mounted, so just the packed program reaches the template.
RUN --mount=type=bind,source=cruise,target=/src \
    python3 -m zipapp /src --python /opt/cruise/bin/python --output /opt/cruise/bin/basal-area && \
    chmod 755 /opt/cruise/bin/basal-area

FROM ${BASE_IMAGE}
RUN useradd --create-home --uid 1000 agent
COPY --from=build /opt/cruise /opt/cruise
ENV PATH=/opt/cruise/bin:$PATH CRUISE_DECIMALS=2
USER agent
WORKDIR /home/agent
