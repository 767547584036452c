# The gate as a GitLab job. It needs the variables ASSAY_URL and ASSAY_API_KEY, and takes paths and flags in ASSAY_ARGS.
assay:
  stage: test
  image: node:24-slim
  needs: []
  # A project's default may install its dependencies, whose scripts must not run before they are checked.
  before_script: []
  script:
    # It is installed outside the project, so that the project's own npm settings have no say.
    - gate=$(mktemp -d)
    - (cd "$gate" && npm install --prefix . --allow-remote=all --ignore-scripts --no-audit --no-fund "${ASSAY_URL%/}/assay-gate.tgz") || exit 2
    - >-
      "$gate/node_modules/.bin/assay" scan
      --output sarif=assay.sarif --output markdown=assay.md --output json=assay.json ${ASSAY_ARGS:-}
  artifacts:
    when: always
    paths: [assay.sarif, assay.md, assay.json]
