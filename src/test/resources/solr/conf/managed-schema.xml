<?xml version="1.0" encoding="UTF-8"?>
<schema name="indexstats" version="1.6">
  <uniqueKey>id</uniqueKey>
  <field name="id" type="string" required="true"/>
  <field name="_version_" type="long" indexed="false" stored="false"/>
  <field name="_root_" type="string" stored="false"/>
  <field name="_nest_path_" type="path"/>
  <field name="fingerprint" type="long" indexed="false" stored="false" useDocValuesAsStored="false"/>
  <field name="rank" type="long" indexed="false" stored="false"/>
  <dynamicField name="*_s" type="string"/>
  <dynamicField name="*_l" type="long"/>
  <dynamicField name="*_t" type="text"/>
  <dynamicField name="*_ss" type="string" multiValued="true"/>
  <dynamicField name="*_ls" type="long" multiValued="true"/>
  <dynamicField name="*_i" type="int"/>
  <dynamicField name="*_d" type="double"/>
  <dynamicField name="*_b" type="boolean"/>
  <dynamicField name="*_dt" type="date"/>
  <dynamicField name="*_ignored" type="string" indexed="false" stored="false" docValues="false" multiValued="true"/>

  <fieldType name="string" class="solr.StrField" docValues="true"/>
  <fieldType name="long" class="solr.LongPointField" docValues="true"/>
  <fieldType name="int" class="solr.IntPointField" docValues="true"/>
  <fieldType name="double" class="solr.DoublePointField" docValues="true"/>
  <fieldType name="date" class="solr.DatePointField" docValues="true"/>
  <fieldType name="boolean" class="solr.BoolField"/>
  <fieldType name="path" class="solr.NestPathField"/>
  <fieldType name="text" class="solr.TextField">
    <analyzer>
      <tokenizer name="standard"/>
      <filter name="lowercase"/>
    </analyzer>
  </fieldType>
</schema>
