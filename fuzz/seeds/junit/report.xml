<?xml version="1.0" encoding="ISO-8859-1"?>
<testsuites><testsuite name="s">
<testcase classname="a" name="t &amp; &#65;" time="1,234.5"><failure><![CDATA[x]]></failure></testcase>
<testcase name="u" time="0.5s"><flakyFailure/></testcase>
<testcase name="v" status="disabled"><skipped/></testcase><!-- end -->
</testsuite></testsuites>
