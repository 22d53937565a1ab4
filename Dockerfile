# A worker image for Dataflow, Flink or Spark. Its Python and Beam must be those that submit the job:
#   docker build --build-arg PYTHON=3.11 --build-arg BEAM=2.78.0 --tag IMAGE .
ARG PYTHON=3.11
ARG BEAM=2.78.0
FROM apache/beam_python${PYTHON}_sdk:${BEAM}

ARG BEAM
RUN --mount=target=/source,readwrite \
    pip install --no-cache-dir "/source[aws,documents,gcp,web,writer]" "apache-beam==${BEAM}"

# Compiles the inner loops into the image, so that no worker waits for them.
RUN python -c "from beamsum.core import summarize; summarize(['The pier is shut. Boats wait.', 'It rained. Bees hum.'], themes=2)"

# Beam starts one Python process for each core.
ENV OPENBLAS_NUM_THREADS=1
# The base image's entry point, /opt/apache/beam/boot, stays.
