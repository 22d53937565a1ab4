# Read, summarize and write with Beam YAML. docs/api.md has the command that fills in the variables.
pipeline:
  transforms:
    - type: ReadDocuments
      config:
        path: {{ input | tojson }}
        error_handling:
          output: rejects

    - type: Summarize
      input: ReadDocuments
      config:
        group_by: group
        max_words: 60
        error_handling:
          output: rejects

    - type: WriteSummaries
      input:
        summaries: Summarize
        unreadable: ReadDocuments.rejects
        unusable: Summarize.rejects
      config:
        path: {{ output | tojson }}

providers:
  - include: {{ providers | tojson }}
