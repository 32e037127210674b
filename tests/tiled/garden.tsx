<?xml version="1.0" encoding="UTF-8"?>
<tileset version="1.10" name="garden" tilewidth="64" tileheight="32" tilecount="48" columns="8">
 <grid orientation="isometric" width="64" height="32"/>
 <image source="garden.png" width="512" height="192"/>
 <tile id="0">
  <properties>
   <property name="surface" value="grass"/>
  </properties>
 </tile>
 <tile id="1">
  <properties>
   <property name="surface" value="grass"/>
  </properties>
 </tile>
 <tile id="6">
  <properties>
   <property name="surface" value="mud"/>
  </properties>
 </tile>
 <tile id="7">
  <properties>
   <property name="surface" value="mud"/>
  </properties>
 </tile>
 <tile id="19">
  <properties>
   <property name="surface" value="gravel"/>
  </properties>
 </tile>
 <tile id="21">
  <properties>
   <property name="surface" value="gravel"/>
  </properties>
 </tile>
 <tile id="22">
  <properties>
   <property name="surface" value="gravel"/>
  </properties>
 </tile>
 <tile id="23">
  <properties>
   <property name="surface" value="gravel"/>
  </properties>
 </tile>
 <tile id="25">
  <properties>
   <property name="surface" value="gravel"/>
  </properties>
 </tile>
 <tile id="26">
  <properties>
   <property name="surface" value="gravel"/>
  </properties>
 </tile>
 <tile id="27">
  <properties>
   <property name="surface" value="gravel"/>
  </properties>
 </tile>
 <tile id="28">
  <properties>
   <property name="surface" value="gravel"/>
  </properties>
 </tile>
 <tile id="29">
  <properties>
   <property name="surface" value="gravel"/>
  </properties>
 </tile>
 <tile id="30">
  <properties>
   <property name="surface" value="gravel"/>
  </properties>
 </tile>
 <tile id="31">
  <properties>
   <property name="surface" value="gravel"/>
  </properties>
 </tile>
 <tile id="39">
  <properties>
   <property name="surface" value="water"/>
  </properties>
 </tile>
 <tile id="43">
  <properties>
   <property name="surface" value="water"/>
  </properties>
 </tile>
 <tile id="45">
  <properties>
   <property name="surface" value="water"/>
  </properties>
 </tile>
 <tile id="46">
  <properties>
   <property name="surface" value="water"/>
  </properties>
 </tile>
 <tile id="47">
  <properties>
   <property name="surface" value="water"/>
  </properties>
 </tile>
</tileset>
