name: Assay
description: Checks a repository's lock files and SBOMs against your Assay server

inputs:
  url:
    description: The address of the Assay server. The gate is installed from it
    required: true
  api-key:
    description: An API key with the check scope, or with the projects scope to store a project
    required: true
  paths:
    description: Files and folders to scan, one a line. By default, the whole workspace
  policy:
    description: The policy file. By default, assay.yaml in the scanned folder or above it
  baseline:
    description: An earlier JSON report. Only new findings and malware then fail
  vex:
    description: OpenVEX or CycloneDX VEX files, one a line
  project:
    description: The name under which Assay stores the scan and watches it. By default, it is not stored
  fail-on:
    description: The verdict or risk state at which the step fails. By default, block

outputs:
  sarif-file:
    description: The report as SARIF. Empty when the scan could not be finished
    value: ${{ steps.scan.outputs.sarif-file }}
  markdown-file:
    description: The report as Markdown, for a pull request comment
    value: ${{ steps.scan.outputs.markdown-file }}
  json-file:
    description: The report as JSON, which a later scan can take as its baseline
    value: ${{ steps.scan.outputs.json-file }}

runs:
  using: composite
  steps:
    # It runs outside the workspace, so that the repository's own npm settings have no say.
    - id: install
      name: Install the gate
      shell: bash
      env:
        ASSAY_URL: ${{ inputs.url }}
      run: |
        if [[ ! $ASSAY_URL =~ ^https?:// ]]; then
          echo '::error::The input url must be the http or https address of an Assay server'
          exit 2
        fi
        folder=$(mktemp -d "$RUNNER_TEMP/assay.XXXXXX")
        cd "$folder"
        npm install --prefix . --allow-remote=all --ignore-scripts --no-audit --no-fund "${ASSAY_URL%/}/assay-gate.tgz" || exit 2
        echo "folder=$folder" >> "$GITHUB_OUTPUT"

    - id: scan
      name: Scan
      shell: bash
      env:
        FOLDER: ${{ steps.install.outputs.folder }}
        ASSAY_URL: ${{ inputs.url }}
        ASSAY_API_KEY: ${{ inputs.api-key }}
        SCAN_PATHS: ${{ inputs.paths }}
        POLICY: ${{ inputs.policy }}
        BASELINE: ${{ inputs.baseline }}
        VEX: ${{ inputs.vex }}
        PROJECT: ${{ inputs.project }}
        FAIL_ON: ${{ inputs.fail-on }}
      run: |
        args=(--output "sarif=$FOLDER/assay.sarif" --output "markdown=$FOLDER/assay.md" --output "json=$FOLDER/assay.json")
        add_each_line() {
          while read -r line; do
            if [ -n "$line" ]; then args+=("$1$line"); fi
          done <<< "${2//$'\r'/}"
        }
        add_each_line --policy= "$POLICY"
        add_each_line --baseline= "$BASELINE"
        add_each_line --vex= "$VEX"
        add_each_line --project= "$PROJECT"
        add_each_line --fail-on= "$FAIL_ON"
        args+=(--)
        add_each_line '' "$SCAN_PATHS"

        status=0
        node "$FOLDER/node_modules/assay-gate/main.js" scan "${args[@]}" || status=$?

        if [ -f "$FOLDER/assay.md" ]; then cat "$FOLDER/assay.md" >> "$GITHUB_STEP_SUMMARY"; fi
        # The SARIF of a scan that broke off would close the alerts that it did not get to.
        if [ "$status" -le 1 ] && [ -f "$FOLDER/assay.json" ]; then
          {
            echo "sarif-file=$FOLDER/assay.sarif"
            echo "markdown-file=$FOLDER/assay.md"
            echo "json-file=$FOLDER/assay.json"
          } >> "$GITHUB_OUTPUT"
        fi
        exit "$status"
