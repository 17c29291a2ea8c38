repo:
  namespace: topomgr
  api: v2.0
