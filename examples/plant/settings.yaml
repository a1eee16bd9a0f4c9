records: {stream_id: validation, mutable: false}
