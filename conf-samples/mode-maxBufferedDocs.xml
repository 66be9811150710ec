<!-- Lucene writes a segment when one indexing thread has buffered 50,000 documents. -->
<requestHandler name="/admin/indexstats" class="io.indexstats.IndexStatsHandler">
  <lst name="tuning">
    <str name="mode">maxBufferedDocs</str>
    <str name="maxBufferedDocs">50000</str>
  </lst>
</requestHandler>
