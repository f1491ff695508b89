ARG PYTHON=3.12
FROM python:${PYTHON}-slim

ENV AGENT_HOME=/opt/agent
ENV PYTHONPATH=$AGENT_HOME/lib:$AGENT_HOME/tools

RUN pip install --no-cache-dir httpx==0.28.1
COPY units.py $AGENT_HOME/lib/
