# Grades a mounted folder, confined, with or without Landlock. See docs/confinement.md.
FROM debian:bookworm-slim
RUN apt-get update && apt-get install -y --no-install-recommends ca-certificates libseccomp2 python3-venv
# Without Landlock, file modes hide the secrets, so whatever is mounted sits below a shut folder.
RUN mkdir -m 700 /private
COPY . /private/source
RUN python3 -m venv /opt/grader && /opt/grader/bin/pip install --no-cache-dir /private/source
RUN cd /opt/grader/lib/python3*/site-packages && chmod go-rwx solutions reference
WORKDIR /private/work
ENTRYPOINT ["/opt/grader/bin/grader"]
