from django.urls import path

from hyphsite.manual import views

urlpatterns = [
    path("", views.manual_page, name="manual"),
    path("search/", views.manual_search, name="manual_search"),
    path("images/<str:filename>", views.manual_image, name="manual_image"),
    path("<path:page_slug>/", views.manual_page, name="manual_page"),
]
