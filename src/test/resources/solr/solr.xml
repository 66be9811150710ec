<?xml version="1.0" encoding="UTF-8"?>
<solr>
  <solrcloud>
    <str name="host">127.0.0.1</str>
    <int name="hostPort">${hostPort:0}</int>
    <str name="hostContext">solr</str>
    <!-- Short, so that a killed node is missed within a test's time. -->
    <int name="zkClientTimeout">8000</int>
    <int name="leaderVoteWait">5000</int>
  </solrcloud>
  <str name="allowPaths">${solr.allowPaths:}</str>
</solr>
