# `make image` builds this and packs it for MELT. docs/oaei.md explains the arguments.

# Any Linux with Python 3.11 or later, its venv module and CA certificates.
ARG BASE=python:3.11-slim-bookworm
FROM ${BASE}

# pip's options for finding a CPU build of torch. The CUDA build would add gigabytes, and MELT asks for no GPU.
ARG TORCH_SOURCE="--index-url https://download.pytorch.org/whl/cpu"
ARG TORCH=torch==2.13.0
ENV PATH=/opt/synomap/bin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin \
    HF_HOME=/opt/synomap/models \
    LANG=C.UTF-8
RUN python3 -m venv /opt/synomap \
    && pip install --no-cache-dir ${TORCH_SOURCE} "${TORCH}" \
    && python -c "import torch; assert torch.version.cuda is None, 'TORCH_SOURCE must give a CPU build'" \
    && cd /opt/synomap/lib/python3*/site-packages/torch && rm -rf include test

COPY . /usr/src/synomap
RUN pip install --no-cache-dir /usr/src/synomap

# Set it to 1 behind a proxy that passes only plain downloads from huggingface.co.
ARG HF_HUB_DISABLE_XET=0
RUN python /usr/src/synomap/docker/fetch_models.py \
    && chmod -R a+rX /opt/synomap/models /usr/src/synomap \
    && useradd --create-home --uid 10001 synomap

ENV HF_HUB_OFFLINE=1
USER 10001
WORKDIR /home/synomap
# An image that cannot match as this user, without the hub, should not be built.
RUN synomap match /usr/src/synomap/examples/clinic.ttl /usr/src/synomap/examples/registry.owl --max-steps 2 -o /dev/null

EXPOSE 8080
ENTRYPOINT ["synomap"]
CMD ["serve", "--host", "0.0.0.0"]
