apiVersion: v2
name: weft
description: Merges a stream of records with large reference data, on Kafka Streams and RocksDB.
type: application
version: 0.1.0
appVersion: 0.1.0
kubeVersion: ">=1.27.0-0"
