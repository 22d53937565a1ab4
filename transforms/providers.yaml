# beamsum's transforms for Beam YAML. Include this file rather than copying it: the paths may change.
- type: python
  config: {}
  transforms:
    ReadDocuments: beamsum.transforms._yaml.read_documents
    Summarize: beamsum.transforms._yaml.summarize
    AddSummary: beamsum.transforms._yaml.add_summary
    WriteSummaries: beamsum.transforms._yaml.write_summaries
    Digest: beamsum.transforms._yaml.digest
    WriteDigest: beamsum.transforms._yaml.write_digest
    ToBeamRows: beamsum.transforms.ToBeamRows
