<?xml version="1.0" encoding="UTF-8"?>
<!-- A template: io.indexstats.testing.Config fills in the comments. -->
<config>
  <luceneMatchVersion>9.11</luceneMatchVersion>
  <indexConfig>
    <!--index-->
  </indexConfig>
  <updateHandler class="solr.DirectUpdateHandler2">
    <!--updateLog-->
    <!--updates-->
  </updateHandler>
  <query>
    <!--query-->
  </query>
  <requestHandler name="/select" class="solr.SearchHandler"/>
  <!--plugin-->
  <!--other-->
</config>
