<!-- Recommended: Lucene writes a segment when its buffer is full. -->
<requestHandler name="/admin/indexstats" class="io.indexstats.IndexStatsHandler">
  <lst name="tuning">
    <str name="mode">ramBuffer</str>
    <str name="ramBufferSizeMB">128</str>
  </lst>
</requestHandler>
