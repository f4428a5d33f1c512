apiVersion: 1
providers:
  - name: weft
    type: file
    options:
      path: /etc/weft
