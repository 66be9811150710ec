<!-- Start Solr with -Dsolr.indexstats.db.shop.url=jdbc:…, and with .user and .password. -->
<requestHandler name="/admin/indexstats" class="io.indexstats.IndexStatsHandler">
  <lst name="sources">
    <lst name="products">
      <str name="db">shop</str>
      <str name="query">select id, name as name_s, price as price_l, updated, 'product' as type_s from product</str>
      <str name="key">id</str>
      <str name="modified">updated</str>
      <str name="fingerprintField">hash_l</str>
      <str name="owns">type_s:product</str>
      <lst name="children">
        <lst name="tags">
          <str name="query">select product_id, name as tags_ss from tag</str>
          <str name="parentKey">product_id</str>
        </lst>
      </lst>
    </lst>
  </lst>
</requestHandler>
